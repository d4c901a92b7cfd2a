// @ts-check
// Runs after every other script has declared its classes and added its listeners.

document.documentElement.classList.remove("arriving");
arrive(true);
loadForPrinting();
