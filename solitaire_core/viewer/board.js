// A game to play by clicking. Python decides everything, and sends the whole `view` each time.
const BOARD_STYLE = `
  [data-pile] { cursor: pointer; }
  .chosen rect, rect.chosen { stroke: #22d3ee; stroke-width: 9; }
  button:disabled { opacity: .4; cursor: default; }
  .options button { max-width: 100%; }
  select { font: inherit; color: inherit; background: var(--jp-layout-color1, Field); padding: 2px; }
  td { padding: 0 1em 0 0; }`;

const drawBoard = (board, view, send) => {
  board.replaceChildren();
  add(board, "div", { class: "title" }, view.title);
  const controls = add(board, "div", { class: "controls" });
  const button = (parent, text, message, isOn = true) =>
    Object.assign(add(parent, "button", {}, text), { disabled: !isOn, onclick: () => send(message()) });
  button(controls, "Undo", () => ["undo"], view.can_undo);
  button(controls, "Hint", () => ["hint"], !view.is_over);
  const strategies = add(controls, "select", { "aria-label": "Strategy" });
  for (const name of view.strategies) add(strategies, "option", {}, name).selected = name === view.strategy;
  strategies.onchange = () => send(["strategy", strategies.selectedIndex]);
  button(controls, "Let it go on", () => ["go_on"], !view.is_over);

  const svg = drawTable(board, view.extent, view.piles, view.moved, view.suits, view.title);
  for (const [pile, place] of view.chosen)
    svg.querySelector(`[data-pile="${pile}"][data-place="${place}"]`)?.classList.add("chosen");
  svg.onclick = (event) => {
    const { pile, place = -1 } = event.target.closest("[data-pile]")?.dataset ?? {};
    if (pile !== undefined) send(["click", pile, Number(place)]);
  };

  add(board, "div", { class: "move", "aria-live": "polite" }, view.message);
  const options = add(board, "div", { class: "controls options" });
  view.options.forEach((text, number) => button(options, text, () => ["option", number]));
  const results = add(board, "table");
  for (const cells of view.results) {
    const row = add(results, "tr");
    for (const cell of cells) add(row, "td", {}, cell);
  }
};

export default {
  render({ model, el }) {
    const root = add(el, "div").attachShadow({ mode: "open" });
    add(root, "style", {}, STYLE + BOARD_STYLE);
    const board = add(root, "div", { class: "viewer board", style: "--lines: 1" });
    const draw = () => drawBoard(board, model.get("view"), (message) => model.send(message));
    model.on("change:view", draw);
    draw();
  },
};
