// The import form: only the fields that the format uses, and no sending of a file that is too large.

const form = document.getElementById("upload");

function showFieldsOfFormat() {
  for (const field of form.querySelectorAll("[data-formats]")) {
    field.disabled = !field.dataset.formats.split(" ").includes(form.elements.format.value);
    field.closest(".field").hidden = field.disabled;
  }
}

function checkSize() {
  const input = form.elements.file;
  const isTooLarge = input.files[0]?.size > Number(input.dataset.mostBytes);
  input.setCustomValidity(isTooLarge ? "This is over 200 MB. Import it from the command line." : "");
  if (isTooLarge) input.reportValidity();
}

form.addEventListener("change", showFieldsOfFormat);
form.elements.file.addEventListener("change", checkSize);
showFieldsOfFormat();
