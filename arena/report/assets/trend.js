// Brings one bot's line forward while its name is pointed at or has the focus.
"use strict";

for (const link of document.querySelectorAll(".legend [data-line]")) {
  const line = document.getElementById(link.dataset.line);
  for (const type of ["pointerenter", "focus"]) link.addEventListener(type, () => line.classList.add("picked"));
  for (const type of ["pointerleave", "blur"]) link.addEventListener(type, () => line.classList.remove("picked"));
}
