// Pointing at a run, or moving the focus to it, dims the others in all of the page's charts.

function dimOthers(chart) {
  const name = chart.board.highlighted;
  if (!name && !chart.dimmed) return;
  chart.dimmed = Boolean(name);
  const paths = [...chart.host.querySelectorAll(".role-mark path")];
  const nameOf = (path) => path.__data__?.datum?.series ?? (path.__data__?.datum?.text && path.__data__.datum.label);
  const present = name && paths.some((path) => nameOf(path) === name);
  for (const path of paths) {
    path.classList.toggle("dimmed", Boolean(present && nameOf(path) && nameOf(path) !== name));
    path.classList.toggle("lit", Boolean(present && nameOf(path) === name));
  }
}

function highlight(board, name) {
  if (board.highlighted === name) return;
  board.highlighted = name;
  for (const chart of board.charts.values()) dimOthers(chart);
  for (const row of board.page.querySelectorAll("tr[data-series]")) row.classList.toggle("lit", row.dataset.series === name);
}

function attachHighlight(board) {
  for (const [enter, leave] of [["pointerover", "pointerout"], ["focusin", "focusout"]]) {
    board.page.addEventListener(enter, ({ target }) => {
      const holder = target.closest("[data-series]");
      if (holder) highlight(board, holder.dataset.series);
    });
    board.page.addEventListener(leave, ({ target }) => target.closest("[data-series]") && highlight(board, null));
  }
}
