// Flet's page always loads a script of this name, and needs its own only where Python runs in the browser.
// Flet cannot ask a browser for a folder. So its file dialog for one made-up suffix becomes a folder dialog,
const click = HTMLInputElement.prototype.click;
HTMLInputElement.prototype.click = function () {
  if (this.accept.includes(".whole-folder")) {
    this.accept = "";
    this.webkitdirectory = true;
  }
  click.call(this);
};

// and each of its files is named by its path.
const bareName = Object.getOwnPropertyDescriptor(File.prototype, "name").get;
Object.defineProperty(File.prototype, "name", {
  get() {
    return this.webkitRelativePath || bareName.call(this);
  },
});

// Hairline's shortcuts for open and save, in place of the browser's.
addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && ["o", "s"].includes(event.key)) event.preventDefault();
});

// Flutter mirrors the view of a laptop's camera, as for a selfie.
document.head.appendChild(document.createElement("style")).textContent = "video { transform: none !important }";
