// Users' text reaches the page through textContent only, never as markup.
if (!customElements.get("solitaire-replay-2")) {
  const SVG = "http://www.w3.org/2000/svg";
  const UNIT = 100, HEIGHT = 140, MARGIN = 16;
  const SUITS = { C: "\u2663\ufe0e", D: "\u2666\ufe0e", H: "\u2665\ufe0e", S: "\u2660\ufe0e" };
  const STYLE = `
    :host { display: block; font: 14px/1.45 var(--jp-ui-font-family, system-ui, sans-serif);
            color: var(--jp-ui-font-color1, CanvasText); }
    .viewer { padding: 6px; border-radius: 8px; outline: none; max-width: calc(var(--lines) * 560px); margin: auto; }
    .viewer:focus-visible { box-shadow: 0 0 0 2px var(--jp-brand-color1, Highlight); }
    .controls { display: flex; flex-wrap: wrap; gap: 6px; align-items: center; margin: 6px 0; }
    input { flex: 1; min-width: 80px; }
    button { font: inherit; color: inherit; cursor: pointer; padding: 2px 12px; border-radius: 5px;
             background: var(--jp-layout-color2, ButtonFace); border: 1px solid #8888;
             max-width: 18em; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
    output { min-width: 8em; text-align: right; font-variant-numeric: tabular-nums; }
    .lines { display: flex; flex-wrap: wrap; gap: 14px; }
    .line { flex: 1 1 280px; min-width: 0; overflow-wrap: anywhere; }
    svg { display: block; width: 100%; max-height: 62vh; margin: 4px 0; background: #1d6b45; border-radius: 8px; }
    .story { min-height: 7.5em; }
    .title, .name, .move, .ending, .mistake { font-weight: 600; }
    .knew, .others, .parting { opacity: .75; }
    .mistake { color: #e5484d; }
    .space { fill: #0002; stroke: #fff5; stroke-width: 2; }
    .card rect { fill: #fff; stroke: #223; stroke-width: 1.5; }
    .back rect { fill: #31589c; stroke: #dfe7f5; }
    .moved rect { fill: #ffe9a8; stroke: #f59e0b; stroke-width: 5; }
    text { font: 600 26px system-ui, sans-serif; fill: #111; }
    .red text { fill: #c0202a; }
    .large { font-size: 52px; text-anchor: middle; }
    .back text { fill: #fff; text-anchor: middle; }`;

  const add = (parent, tag, attributes = {}, text = "") => {
    const inSvg = tag === "svg" || parent.namespaceURI === SVG;
    const element = inSvg ? document.createElementNS(SVG, tag) : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return parent.appendChild(element);
  };

  const drawPile = (svg, [name, cards, size, x, y, dx, dy, marks], moved, hasSuits) => {
    const shape = { width: UNIT, height: HEIGHT, rx: 9 };
    const isSpreadSideways = dx > 0;
    if (!isSpreadSideways) add(add(svg, "rect", { ...shape, x: x * UNIT, y: y * UNIT, class: "space" }), "title", {}, name);
    cards.forEach((card, i) => {
      const suit = card && hasSuits ? SUITS[card[1]] : "";
      const kinds = ["card", card ? "" : "back", suit && "DH".includes(card[1]) ? "red" : "",
                     marks && moved.includes(card) ? "moved" : ""];
      const place = `translate(${(x + i * dx) * UNIT} ${(y + i * dy) * UNIT})`;
      const group = add(svg, "g", { class: kinds.join(" "), transform: place, "data-card": card });
      add(group, "rect", shape);
      const narrowed = card[0] === "T" ? { textLength: 50, lengthAdjust: "spacingAndGlyphs" } : {};
      if (suit) add(group, "text", { x: 5, y: 26, ...narrowed }, card[0].replace("T", "10") + suit);
      if (card) add(group, "text", { x: suit ? 60 : 46, y: suit ? 105 : 88, class: "large" }, suit || card);
      else if (!dx && !dy) add(group, "text", { x: 50, y: 80 }, size);
    });
  };

  const drawLine = (panel, data, line, wanted) => {
    const last = line.steps.length - 1, number = Math.min(wanted, last);
    const [text, rule, others, moved, piles] = line.steps[number];
    panel.replaceChildren();
    const heading = add(panel, "div");
    add(heading, "span", { class: "name" }, line.name);
    add(heading, "span", { class: "knew" }, `, knowing ${line.knew}`);
    const [width, height] = data.extent.map((size) => size * UNIT + 2 * MARGIN);
    const svg = add(panel, "svg", { viewBox: `${-MARGIN} ${-MARGIN} ${width} ${height}`, role: "img",
                                    preserveAspectRatio: "xMidYMin meet", "aria-label": text });
    for (const pile of piles) drawPile(svg, data.piles[pile], moved, line.suits);
    const story = add(panel, "div", { class: "story", "aria-live": "polite" });
    add(story, "div", { class: "move" }, number ? `${number}. ${text}` : text);
    const described = Object.hasOwn(line.rules, rule) ? `: ${line.rules[rule]}` : "";
    if (rule) add(story, "div", { class: "rule" }, `Decided by ${rule}${described}`);
    if (others.length) add(story, "div", { class: "others" }, `Also had a move: ${others.join(", ")}`);
    if (number === line.mistake) add(story, "div", { class: "mistake" }, "This move threw the deal away.");
    if (number === last) add(story, "div", { class: "ending" }, line.ending);
  };

  customElements.define("solitaire-replay-2", class extends HTMLElement {
    connectedCallback() {
      if (this.shadowRoot) return;
      const data = JSON.parse(this.dataset.game), root = this.attachShadow({ mode: "open" });
      const last = Math.max(...data.lines.map((line) => line.steps.length - 1));
      this.dataset.lmSuppressShortcuts = "true";  // keeps JupyterLab from taking the arrow keys
      add(root, "style", {}, STYLE);
      const viewer = add(root, "div", { class: "viewer", tabindex: 0, style: `--lines: ${data.lines.length}` });
      add(viewer, "div", { class: "title" }, data.title);
      add(viewer, "div", { class: "parting" }, data.note);
      const controls = add(viewer, "div", { class: "controls" }), lines = add(viewer, "div", { class: "lines" });
      const panels = data.lines.map(() => add(lines, "div", { class: "line" }));

      let step = 0;
      const show = (wanted) => {
        slider.value = step = Math.max(0, Math.min(last, wanted));
        counter.textContent = `step ${step} of ${last}`;
        data.lines.forEach((line, i) => drawLine(panels[i], data, line, step));
      };
      const button = (label, text, target) =>
        add(controls, "button", { "aria-label": label, title: label }, text).onclick = () => show(target());
      button("First step", "\u00ab", () => 0);
      button("Previous step", "\u2039", () => step - 1);
      button("Next step", "\u203a", () => step + 1);
      button("Last step", "\u00bb", () => last);
      const slider = add(controls, "input", { type: "range", min: 0, max: last, "aria-label": "Step" });
      const counter = add(controls, "output");
      slider.oninput = () => show(Number(slider.value));
      if (data.parting) button("Where they part", "Parting", () => data.parting);
      for (const { name, mistake } of data.lines.filter((line) => line.mistake))
        button(`${name} threw the deal away at step ${mistake}`, `Fatal move ${mistake}: ${name}`, () => mistake);

      viewer.addEventListener("click", () => viewer.matches(":focus-within") || viewer.focus({ preventScroll: true }));
      ("wholePage" in this.dataset ? document : viewer).addEventListener("keydown", (event) => {
        const target = { ArrowLeft: step - 1, ArrowRight: step + 1, Home: 0, End: last }[event.key];
        if (target === undefined || event.altKey || event.metaKey) return;
        event.preventDefault();
        event.stopPropagation();
        show(target);
      });
      show(data.parting || 0);
    }
  });
}
