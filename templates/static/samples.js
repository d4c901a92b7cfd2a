// Show one step's samples at a time. A finding's link picks the step.

function showSamples(viewer, step) {
  viewer.querySelector("select").value = step;
  for (const section of viewer.querySelectorAll("section")) section.classList.toggle("chosen", section.dataset.step === step);
}

document.addEventListener("change", ({ target }) => {
  if (target.closest(".samples")) showSamples(target.closest(".samples"), target.value);
});

document.addEventListener("click", ({ target }) => {
  const step = target.closest("a[data-samples]")?.dataset.samples;
  const viewer = step && currentPage().querySelector(".samples");
  if (viewer) showSamples(viewer, step);
});
