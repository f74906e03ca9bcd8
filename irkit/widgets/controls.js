// What ipywidgets leaves undone for a keyboard and a screen reader. It runs once for each view of a panel.
(panel) => {
  const set = (node, name, value) => node.getAttribute(name) === value || node.setAttribute(name, value);

  const nameOf = (node) => {
    const control = node.closest(".widget-slider, .jupyter-widgets"), label = control.querySelector(".widget-label");
    return control.title || node.title || label?.title || label?.textContent.trim() || "";
  };

  // A slider's own number is its position, which is not what it stands for.
  const meaningOf = (handle) => {
    const position = Number(handle.ariaValueNow);
    if (handle.closest(".irkit-steps")) return position >= handle.ariaValueMax ? "whole run" : `step ${position}`;
    return handle.closest(".widget-slider").querySelector(".widget-readout").textContent.replace("?", "unknown");
  };

  const label = () => {
    for (const node of panel.querySelectorAll(".noUi-handle, select, textarea, input[type=text]"))
      set(node, "aria-label", nameOf(node));
    for (const handle of panel.querySelectorAll(".noUi-handle")) set(handle, "aria-valuetext", meaningOf(handle));
    for (const button of panel.querySelectorAll(".widget-toggle-button"))
      set(button, "aria-pressed", String(button.classList.contains("mod-active")));
    for (const button of panel.querySelectorAll(".irkit-steps button"))
      set(button, "aria-disabled", String(button.classList.contains("irkit-spent")));
  };
  const changes = { subtree: true, childList: true, attributeFilter: ["aria-valuetext", "class"] };
  new MutationObserver(label).observe(panel, changes);
  label();

  // On a closed menu each arrow key would choose an item, so a menu that acts at once opens first.
  panel.addEventListener("keydown", (event) => {
    if (event.target.matches(".irkit-action select") && event.key.startsWith("Arrow")) {
      event.preventDefault();
      event.target.showPicker();
    }
  });

  // A click on a cell of a map sets the menus above the map, and presses the button beside them.
  panel.addEventListener("click", (event) => {
    const cell = event.target.closest("[data-cell]"), picker = panel.querySelector(":scope > .irkit-picker");
    if (!cell || !picker) return;
    picker.querySelectorAll("select").forEach((menu, number) => {
      menu.selectedIndex = cell.dataset.cell.split("-")[number];
      menu.dispatchEvent(new Event("change", { bubbles: true }));
    });
    picker.querySelector("button").click();
  });
}
