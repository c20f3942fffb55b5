// The queue's keys. Each presses the control that names it, so the page also works without them.

let leaving = false;

addEventListener("keydown", (event) => {
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  // A held key would decide stories that nobody has read.
  if (modified || event.repeat || leaving) return;
  const key = CSS.escape(event.key.toLowerCase());
  const control = document.querySelector(`[aria-keyshortcuts="${key}"]`);
  if (control) {
    event.preventDefault();
    control.click();
  }
});

// The second half of a double click can land on the next story, which nobody has read.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
});

// A second press while the page is leaving would record one decision twice.
addEventListener("submit", (event) => {
  if (leaving) event.preventDefault();
  leaving = true;
});

addEventListener("pageshow", () => {
  leaving = false;
});
