// The list of replays, filtered by the form and drawn a page at a time.
"use strict";

const PAGE = 50;
const ORDERS = {
  id: (a, b) => (a.id < b.id ? -1 : 1),
  widest: (a, b) => b.margin - a.margin,
  closest: (a, b) => a.margin - b.margin,
  longest: (a, b) => b.rounds - a.rounds,
  shortest: (a, b) => a.rounds - b.rounds,
};
const listed = CATALOGUE.matches.map(([id, , bots, scores, winners, margin, rounds, faults]) => (
  { id, bots, scores, winners, margin, rounds, faults }
));
let found = [];

function matchRow({ id, bots, scores, winners, margin, rounds, faults }) {
  const seatCell = (seat) =>
    html("td", { class: classes({ text: true, won: winners.includes(seat) }) }, botLink(CATALOGUE.bots[bots[seat]]), " ", signed(scores[seat]));
  return html(
    "tr",
    {},
    html("th", { scope: "row", class: "text" }, html("a", { href: pageLink("replay.html", { match: id }), class: "id" }, id.slice(0, 8))),
    SEATS.map(seatCell),
    html("td", {}, `${margin}`),
    html("td", {}, `${rounds}`),
    html("td", { class: faults > 0 && "bad" }, `${faults}`),
  );
}

function showMore() {
  const body = byId("list");
  body.append(...found.slice(body.rows.length, body.rows.length + PAGE).map(matchRow));
  byId("more").hidden = body.rows.length === found.length;
}

function filter() {
  const bot = CATALOGUE.bots.findIndex(({ page }) => page === byId("bot").value);
  const faulted = byId("faulted").checked;
  found = listed.filter((match) => (bot < 0 || match.bots.includes(bot)) && (!faulted || match.faults > 0));
  found.sort(ORDERS[byId("order").value]);
  byId("count").textContent = counted(found.length, "match", "matches");
  byId("list").replaceChildren();
  showMore();
}

const wanted = new URLSearchParams(location.hash.slice(1)).get("bot");
byId("bot").append(...CATALOGUE.bots.map(({ name, page }) => new Option(name, page, false, page === wanted)));
byId("filters").addEventListener("change", filter);
byId("more").addEventListener("click", showMore);
addEventListener("pageshow", filter); // by then, going back has restored the form
