// A value and its box share a data-key. Pointing at one lights both; a click scrolls to the other.
function partners(event) {
  const source = event.target.closest("[data-key]");
  if (!source) return [];
  return [...source.closest("article").querySelectorAll(`[data-key="${source.dataset.key}"]`)];
}

for (const [type, lit] of [["mouseover", true], ["mouseout", false]]) {
  addEventListener(type, (event) => {
    for (const element of partners(event)) element.classList.toggle("lit", lit);
  });
}

addEventListener("click", (event) => {
  const wanted = event.target.closest("tr") ? "rect" : "tr";
  partners(event).find((element) => element.matches(wanted))?.scrollIntoView({ block: "nearest" });
});
