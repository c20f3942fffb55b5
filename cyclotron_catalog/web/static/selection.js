// Keep the count of selected recordings true, and keep the selection in the address, so that it
// is still there after a reload or a visit to a recording. The list works without this script.

function showSelection() {
  const ticked = document.querySelectorAll('input[name="id"]:checked');
  const count = document.getElementById("selected");
  if (!count) return;
  count.textContent = ticked.length;

  const address = new URL(location);
  address.searchParams.delete("id");
  for (const box of ticked) address.searchParams.append("id", box.value);
  history.replaceState(null, "", address);
}

addEventListener("change", showSelection);
addEventListener("pageshow", showSelection);
