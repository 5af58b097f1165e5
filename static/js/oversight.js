// The review queue and the recall inspector. `on` is from console.js.

// Enter sends a reason or a message, as in a chat; with shift it starts a new line.
on("keydown", "[data-enter-submits]", (field, event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  field.form.requestSubmit();
});

// On a phone the item takes the place of the list, and is read from its top.
on("htmx:afterSettle", "#triage", (triage) => {
  if (!triage.querySelector(".queue")?.offsetParent) triage.scrollIntoView();
});

// What was folded away stays so while the message is being typed.
let folded = [];
on("htmx:beforeSwap", "#trials", (trials) => {
  folded = [...trials.querySelectorAll("details[id]")].map(({ id, open }) => [id, open]);
});
on("htmx:afterSwap", "#trials", () => {
  for (const [id, open] of folded) document.getElementById(id)?.toggleAttribute("open", open);
});
