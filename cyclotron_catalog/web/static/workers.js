// Keeps the Workers pages current without reloading them, which would take the keyboard's focus.

const POLL_MS = 1000;

// Copy each changing part from a fresh copy of the page. Once one is gone, its run has ended.
async function refresh(parts) {
  const response = await fetch(location.href);
  if (!response.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of parts) {
    const replacement = fresh.getElementById(part.id);
    if (!replacement) return location.reload();
    if (replacement.innerHTML !== part.innerHTML) part.replaceChildren(...replacement.childNodes);
  }
}

async function follow(parts) {
  while (parts.length) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    await refresh(parts).catch(() => {}); // the server may be restarting
  }
}

// A double click sends a form once.
let sent = false;
addEventListener("pageshow", () => (sent = false));
addEventListener("submit", (event) => {
  if (sent) event.preventDefault();
  sent = true;
  setTimeout(() => (sent = false), POLL_MS);
});

follow(document.querySelectorAll("[data-live]"));
