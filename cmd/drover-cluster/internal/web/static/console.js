// @ts-check
// Shows the page that the address names after its #, keeps it fresh, and sends its forms.
// The server makes every page. This script adds the token to each request.
import { morph } from "./morph.js";

const page = /** @type {HTMLElement} */ (document.getElementById("page"));
const stale = /** @type {HTMLElement} */ (document.getElementById("stale"));

/** How long after forms have come or gone a click may have been meant for one that has moved. */
const settleMs = 1000;
/** How soon to try again when the console does not answer. */
const retryMs = 3000;

/** Ends the loading and refreshing of the page that is shown. */
let visit = new AbortController();
/** The path of that page, or "" if it only tells of an error. */
let shownPath = "";
/** A token from the address, until the server has accepted it. */
let offered = "";
/** When this page's forms last came or went. */
let shiftedAt = -Infinity;

/**
 * @typedef {object} Reply
 * @property {Response} [response] is missing if the console did not answer.
 * @property {HTMLElement} body is a page, or else says what went wrong.
 */

/**
 * @param {string} route such as "/launches?from=25"
 * @param {RequestInit} [options]
 * @returns {Promise<Reply>}
 */
async function request(route, options) {
  // localStorage, unlike a cookie, belongs to this port alone.
  const token = offered || localStorage.getItem("token");
  try {
    const response = await fetch("/pages" + route, { ...options, headers: { Authorization: "Bearer " + token }, credentials: "omit" });
    if (response.status !== 401 && offered) localStorage.setItem("token", offered);
    offered = "";
    if (response.headers.get("Content-Type")?.startsWith("text/html")) {
      return { response, body: new DOMParser().parseFromString(await response.text(), "text/html").body };
    }
    if (response.ok) return { response, body: element("div", "") };
    return { response, body: trouble(response.status === 401 ? "The console needs its token" : "That did not work", await response.text()) };
  } catch {
    return { body: trouble("The console does not answer", "If drover-cluster has ended, start it again and open the address that it prints.") };
  }
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/**
 * Makes a page of an error that the server could not tell.
 * @param {string} title
 * @param {string} text
 */
function trouble(title, text) {
  return element("div", "", element("main", "", element("div", "trouble", element("strong", "", title), element("p", "", text))));
}

/**
 * Shows a reply's error in a place, or clears that place.
 * @param {Element} place
 * @param {HTMLElement} [body]
 */
function tell(place, body) {
  const told = body?.querySelector(".trouble");
  if (!told) place.replaceChildren();
  else if (!told.isEqualNode(place.firstChild)) place.replaceChildren(told); // or a screen reader would repeat it
}

/** Shows the page of the address, and refreshes it for as long as the server asks. */
async function navigate() {
  if (location.hash.startsWith("#token=")) offered = location.hash.slice("#token=".length).replace(/\W/g, "");
  if (!location.hash.startsWith("#/")) history.replaceState(null, "", "#/jobs");
  const route = location.hash.slice(1);
  const [path] = route.split("?");
  visit.abort();
  const { signal } = (visit = new AbortController());

  page.ariaBusy = "true";
  for (let first = true; ; first = false) {
    const { response, body } = await request(route, { signal });
    if (signal.aborted) return;
    const main = body.querySelector("main");
    const wait = response ? Number(main?.dataset.refresh ?? 0) : retryMs;
    if (!response?.ok && !first && shownPath) {
      tell(stale, body); // over what was last known
    } else {
      tell(stale);
      if (main?.dataset.title) document.title = main.dataset.title + " · drover";
      show(body, first, path !== shownPath);
      shownPath = response?.ok ? path : "";
    }
    page.ariaBusy = null;
    if (!wait) return;
    do await new Promise((resolve) => setTimeout(resolve, wait));
    while (document.hidden && !signal.aborted);
    if (signal.aborted) return;
  }
}

/**
 * @param {HTMLElement} body
 * @param {boolean} asked says that the user went here, and that this is no refresh.
 * @param {boolean} moved says that it is another page, and not another part of the same list.
 */
function show(body, asked, moved) {
  const log = page.querySelector("[data-follow]");
  const following = asked || !log || log.scrollHeight - log.scrollTop - log.clientHeight < 8;
  const focused = document.activeElement;
  if (asked && moved) {
    page.replaceChildren(...body.childNodes);
    scrollTo(0, 0);
    shiftedAt = -Infinity;
  } else {
    const before = formIDs();
    morph(page, body);
    if (formIDs() !== before) shiftedAt = performance.now();
  }
  if (asked) {
    // Each filter shows what the address says, also after Back.
    for (const form of page.querySelectorAll("form")) if (form.method === "get") form.reset();
    page.querySelector(".log")?.scrollTo(0, 0);
  }
  if (following) page.querySelector("[data-follow]")?.scrollTo(0, 1e9);
  if ((asked && moved) || !focused?.isConnected) {
    const same = focused?.id && focused.closest("main") ? document.getElementById(focused.id) : null;
    const link = asked ? null : Array.from(page.querySelectorAll("a")).find((a) => a.getAttribute("href") === focused?.getAttribute("href"));
    (same ?? link ?? page.querySelector("h1"))?.focus({ preventScroll: true });
  }
}

const formIDs = () => Array.from(page.querySelectorAll("form[method=post]"), (form) => form.id).join();

/** @param {string} hash */
function go(hash) {
  if (hash === location.hash) navigate();
  else location.hash = hash;
}

/**
 * Sends a form. If that fails, the form stays as it was typed, and says why.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
async function submit(form, button) {
  const route = form.getAttribute("action") ?? "";
  const fields = Array.from(new FormData(form, button), ([name, value]) => [name, String(value)]);
  const download = form.dataset.download;
  if (form.method === "get" && !download) {
    const query = String(new URLSearchParams(fields.filter(([, value]) => value)));
    return go("#" + route + (query && "?" + query));
  }
  if (form.ariaBusy) return;
  const outcome = form.querySelector("[role=alert]") ?? page.querySelector("#outcome") ?? stale;
  tell(outcome);
  form.ariaBusy = "true";
  const from = location.hash;
  const { response, body } = await request(route, download ? {} : { method: "POST", body: new URLSearchParams(fields) });
  form.ariaBusy = null;
  if (!response?.ok) {
    const place = form.isConnected ? outcome : (page.querySelector("#outcome") ?? stale);
    tell(place, body);
    place.scrollIntoView({ block: "nearest" });
  } else if (download) {
    save(await response.blob(), download);
  } else if (location.hash === from) {
    go(response.headers.get("Location")?.slice(1) ?? from);
  }
}

/**
 * @param {Blob} content
 * @param {string} name
 */
function save(content, name) {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

addEventListener("hashchange", navigate);
addEventListener("submit", (event) => {
  event.preventDefault();
  submit(/** @type {HTMLFormElement} */ (event.target), event.submitter);
});
addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  const outcome = target.closest("button")?.closest("form[method=post]")?.querySelector("[role=alert]");
  if (outcome && event.detail > 1) {
    event.preventDefault(); // the second half of a double click may land on the next page
  } else if (outcome && event.detail === 1 && performance.now() - shiftedAt < settleMs) {
    event.preventDefault();
    tell(outcome, trouble("Nothing was sent", "The page changed just before your click. Read it, and click again."));
  } else if (target.closest("a")?.getAttribute("href") === location.hash) {
    navigate();
  }
});
addEventListener("paste", (event) => {
  // The browser would drop the line breaks, and a secret's field would not show that.
  const { target, clipboardData } = event;
  const outcome = target instanceof HTMLInputElement && target.form?.querySelector("[role=alert]");
  if (outcome && clipboardData?.getData("text").trim().includes("\n")) {
    event.preventDefault();
    tell(outcome, trouble("That was not pasted", "This field takes one line. Give a value of several lines to drover-cluster launch."));
    outcome.scrollIntoView({ block: "nearest" });
  }
});
navigate();
