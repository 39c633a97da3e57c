// Refuses a file that is too large before any of it is sent.
"use strict";

byId("file").addEventListener("change", ({ target }) => {
  const isTooLarge = target.files[0]?.size > Number(target.dataset.limit);
  target.setCustomValidity(isTooLarge ? `This file is larger than the limit of ${target.dataset.limitWords}.` : "");
  target.reportValidity();
});
