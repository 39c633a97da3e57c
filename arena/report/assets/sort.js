// Sorts a table by the column whose heading is pressed. A cell's `data-value` is its number.
"use strict";

for (const table of document.querySelectorAll("table.sortable")) {
  const headings = [...table.tHead.rows[0].cells];
  const rows = [...table.tBodies[0].rows];

  headings.forEach((heading, column) => {
    heading.querySelector("button")?.addEventListener("click", () => {
      const reversed = { ascending: "descending", descending: "ascending" }[heading.getAttribute("aria-sort")];
      const order = reversed ?? heading.dataset.first;
      const compare = (a, b) =>
        "value" in a.dataset
          ? a.dataset.value - b.dataset.value
          : a.textContent.trim().localeCompare(b.textContent.trim(), undefined, { numeric: true });
      const sign = order === "ascending" ? 1 : -1;

      table.tBodies[0].append(...rows.toSorted((a, b) => sign * compare(a.cells[column], b.cells[column])));
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", order);
    });
  });
}
