// Light or dark: the system's choice until the reader makes one. It runs before the page is drawn.
"use strict";

{
  const root = document.documentElement;
  const ifStorageIsAllowed = (use) => {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  };
  root.style.colorScheme = ifStorageIsAllowed((storage) => storage.getItem("arena-theme")) ?? "";

  addEventListener("DOMContentLoaded", () => {
    document.getElementById("theme").addEventListener("click", () => {
      const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
      root.style.colorScheme = (root.style.colorScheme || system) === "dark" ? "light" : "dark";
      ifStorageIsAllowed((storage) => storage.setItem("arena-theme", root.style.colorScheme));
    });
  });
}
