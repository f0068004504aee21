
// The map is a plain form of checkboxes. This keeps it current, and adds the running total and the arrow keys.
function enliven(form) {
  const part = (id) => document.getElementById(id);
  const given = form.dataset;
  const map = part("map");
  const states = { f: "free", h: "held", s: "sold", x: "off" };
  // A gap is null.
  const grid = [...map.querySelectorAll(".row")].map((row) => [...row.children].slice(1).map((cell) => cell.firstElementChild));
  const boxes = grid.flat().filter(Boolean);
  const offers = [...form.querySelectorAll("[data-offers]")];
  const kind = (box) => box.parentNode.dataset.kind;
  const isFree = (box) => box.parentNode.dataset.state === "free";
  const picked = () => boxes.filter((box) => box.checked);
  const names = (some) => some.map((box) => box.value).join(given.comma);
  const tell = (text) => { part("news").textContent = text; };

  function mark(box, state) {
    box.parentNode.dataset.state = state;
    // A disabled box would drop the focus as it is taken, and hide from the arrow keys.
    box.disabled = false;
    box.setAttribute("aria-disabled", state !== "free");
    box.setAttribute("aria-describedby", `is-${state} kind-${kind(box)}`);
  }

  function sumUp() {
    const mine = picked();
    const total = mine.reduce((sum, box) => sum + Number(offers.find((offer) => offer.dataset.offers === kind(box)).dataset.price), 0);
    const say = (id, text) => { if (part(id).textContent !== text) part(id).textContent = text; };
    say("picks", mine.length ? given.sayPicked.replace("%", names(mine)) : given.sayNone);
    say("total", total ? given.money.replace(/[\d.]+/, (least) => (total * least).toFixed(Math.max(least.length - 2, 0))) : "");
    part("next").disabled = !mine.length;
    for (const offer of offers) {
      const left = boxes.filter((box) => isFree(box) && kind(box) === offer.dataset.offers).length;
      offer.querySelector(".left").textContent = given.sayLeft.replace("%", left);
      offer.disabled = !left;
    }
  }

  function zoom(whole) {
    if (whole === map.classList.contains("whole")) return;
    map.classList.toggle("whole", whole);
    [part("zoom").textContent, part("zoom").dataset.other] = [part("zoom").dataset.other, part("zoom").textContent];
  }

  function reveal(box) {
    zoom(false);
    const [bay, view] = [box.getBoundingClientRect(), map.getBoundingClientRect()];
    map.scrollBy(bay.x - view.x - view.width / 2, bay.y - view.y - view.height / 2);
  }

  // The map is one stop for the tab key.
  const lost = new URLSearchParams(location.search).get("lost");
  let stop = boxes.find((box) => box.value === lost) ?? picked()[0] ?? boxes.find(isFree) ?? boxes[0];
  for (const box of boxes) {
    mark(box, box.parentNode.dataset.state);
    box.tabIndex = box === stop ? 0 : -1;
  }
  function stopAt(box) {
    stop.tabIndex = -1;
    (stop = box).tabIndex = 0;
  }
  map.addEventListener("focusin", (event) => boxes.includes(event.target) && stopAt(event.target));
  map.addEventListener("keydown", (event) => {
    const r = grid.findIndex((row) => row.includes(stop));
    const c = grid[r].indexOf(stop);
    const nearest = (row) => row?.filter(Boolean).sort((a, b) => Math.abs(row.indexOf(a) - c) - Math.abs(row.indexOf(b) - c))[0];
    const to = {
      ArrowLeft: () => grid[r].slice(0, c).findLast(Boolean),
      ArrowRight: () => grid[r].slice(c + 1).find(Boolean),
      ArrowUp: () => nearest(grid.slice(0, r).findLast((row) => row.some(Boolean))),
      ArrowDown: () => nearest(grid.slice(r + 1).find((row) => row.some(Boolean))),
      Home: () => grid[r].find(Boolean),
      End: () => grid[r].findLast(Boolean),
    }[event.key];
    if (!to || event.altKey || event.metaKey) return;
    event.preventDefault();
    to()?.focus();
  });

  map.addEventListener("click", (event) => {
    const box = event.target;
    if (!boxes.includes(box)) {
      // Seen whole, bays are too small for a finger, so a tap only goes closer.
      if (!map.classList.contains("whole")) return;
      event.preventDefault();
      const distance = (other) => { const { x, y } = other.getBoundingClientRect(); return Math.hypot(x - event.clientX, y - event.clientY); };
      reveal(box.querySelector(":scope > input") ?? boxes.reduce((a, b) => (distance(a) <= distance(b) ? a : b)));
    } else if (!isFree(box)) {
      event.preventDefault();
    } else if (box.checked && picked().length > given.most) {
      event.preventDefault();
      tell(given.sayFull);
    } else {
      tell("");
      sumUp();
    }
  });

  for (const offer of offers) {
    offer.addEventListener("click", () => {
      const open = boxes.filter((box) => isFree(box) && !box.checked && kind(box) === offer.dataset.offers);
      // Beside the last pick, or else any of the first few, so that a crowd is not all sent to one bay.
      const last = boxes.indexOf(picked().at(-1));
      const box = open.find((other) => last >= 0 && boxes.indexOf(other) > last) ?? open[Math.floor(Math.random() * Math.min(open.length, 12))];
      if (!box) return;
      box.click();
      if (!box.checked) return;
      stopAt(box);
      reveal(box);
    });
  }

  function show(news) {
    if (news.state !== "on_sale" || news.revision > given.revision) {
      hangUp();
      location.replace(`${given.path}?${new URLSearchParams(new FormData(form))}`);
      return;
    }
    if (news.revision < given.revision) return;
    const taken = [];
    // A row that has not changed is empty.
    news.rows.forEach((letters, r) => [...letters].forEach((letter, c) => {
      const box = grid[r][c];
      if (!box || box.parentNode.dataset.state === states[letter]) return;
      mark(box, states[letter]);
      if (box.checked) taken.push(box);
      box.checked = false;
    }));
    if (taken.length) tell(given.sayLost.replace("%", names(taken)));
    sumUp();
  }

  let stream, timer;
  const stale = (is) => form.classList.toggle("stale", is);
  function hangUp() {
    stream?.close();
    clearTimeout(timer);
  }
  function listen() {
    hangUp();
    if (document.hidden) return;
    stream = new EventSource(`${given.path}/map`);
    const expect = () => { clearTimeout(timer); timer = setTimeout(ask, 40_000); };
    expect();
    stream.addEventListener("beat", expect);
    stream.onmessage = (event) => { expect(); stale(false); show(JSON.parse(event.data)); };
    stream.onerror = ask;
  }
  // With no stream, the map is asked for every few seconds.
  async function ask() {
    hangUp();
    const asking = stream;
    const news = await askFor(`${given.path}/map`);
    if (stream !== asking) return;
    timer = setTimeout(listen, 4000 + Math.random() * 2000);
    stale(!news);
    if (news) show(news);
  }
  document.addEventListener("visibilitychange", listen);

  part("ground").style.setProperty("--columns", given.columns);
  part("offer").hidden = false;
  map.setAttribute("aria-describedby", "keys");
  part("zoom").hidden = map.scrollWidth <= map.clientWidth && map.scrollHeight <= map.clientHeight;
  part("zoom").addEventListener("click", () => (map.classList.contains("whole") ? reveal(stop) : zoom(true)));
  reveal(stop);
  sumUp();
  listen();
}

if (document.forms.picking) enliven(document.forms.picking);
