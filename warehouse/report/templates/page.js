// Shows what each memo's controls are set to. Every figure and place is in the page already.
for (const form of document.querySelectorAll("form.what-if")) {
  const { choices, start, meanings, lines } = JSON.parse(form.dataset.grid);
  const memo = form.closest(".memo"), names = Object.keys(choices);
  const last = (selector) => [...memo.querySelectorAll(selector)].at(-1);
  const curve = last(".lines_marks path"), best = last(".best_marks path");
  const key = [...curve.ownerSVGElement.querySelectorAll(".role-legend-label text")].at(-1);
  const ring = curve.parentNode.appendChild(document.createElementNS(curve.namespaceURI, "circle"));
  ring.setAttribute("class", "chosen");
  ring.setAttribute("r", 6);

  const show = () => {
    const at = Object.fromEntries(names.map((name) => [name, Number(form.elements[name].value)]));
    const line = lines[at.responder][at.adoption], place = line.places[at.threshold];
    for (const name of names) {
      const control = form.elements[name], label = control.closest("label");
      control.setAttribute("aria-valuetext", choices[name][at[name]]);
      label.querySelector(".value").textContent = choices[name][at[name]];
      label.classList.toggle("moved", at[name] !== start[name]);
    }
    memo.classList.toggle("is-moved", names.some((name) => at[name] !== start[name]));
    form.querySelector(".meaning").textContent = meanings[at.responder];
    form.querySelector(".inferred").hidden = !line.inferred[at.threshold];
    form.querySelectorAll("output").forEach((it, number) => (it.textContent = line.figures[at.threshold][number]));
    curve.setAttribute("d", `M${line.places.filter(Boolean).join("L")}`);
    key.textContent = `${choices.adoption[at.adoption]} follow`;
    for (const [mark, where] of [[ring, place], [best, line.best]]) {
      mark?.setAttribute("visibility", where ? "visible" : "hidden");
      mark?.setAttribute("transform", `translate(${where ?? 0})`);
    }
  };
  form.addEventListener("input", show);
  form.addEventListener("reset", () => setTimeout(show));
  form.hidden = false;
  show();
}

// A memo prints whole, whether or not it is unfolded.
const folded = [];
addEventListener("beforeprint", () => {
  folded.push(...document.querySelectorAll("details.evidence:not([open])"));
  folded.forEach((it) => (it.open = true));
});
addEventListener("afterprint", () => folded.splice(0).forEach((it) => (it.open = false)));

// A link to something that is folded away unfolds it.
addEventListener("click", ({ target }) => {
  const goal = target.hash && document.querySelector(`${target.hash} > details.fold`);
  if (goal && !goal.closest("[id^=setting]")) goal.open = true;
});
