// Draws each [data-figure] with plotly once it scrolls into view, in the page's own colours.
(() => {
  const options = { displayModeBar: false, responsive: true };

  function draw(element) {
    const { data, layout } = JSON.parse(element.dataset.figure);
    const style = getComputedStyle(element);
    layout.font = { family: style.fontFamily, color: style.color, size: 12 };
    const first = !element.classList.contains("js-plotly-plot");
    Plotly.react(element, data, layout, options).then(() => {
      if (!first) return;
      element.on("plotly_click", ({ points }) => {
        if (typeof points[0].customdata === "string") location.assign(points[0].customdata);
      });
      element.on("plotly_hover", ({ points }) =>
        element.classList.toggle("over-link", typeof points[0].customdata === "string"),
      );
      element.on("plotly_unhover", () => element.classList.remove("over-link"));
    });
  }

  const watcher = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        if (!isIntersecting) continue;
        watcher.unobserve(target);
        draw(target);
      }
    },
    { rootMargin: "600px" },
  );

  const figures = (root = document) => root.querySelectorAll("[data-figure]");

  // After an update, what is on screen is drawn at once, so that it does not blink.
  function prepare() {
    for (const element of figures()) {
      if (element.style.height) continue;
      element.style.height = `${JSON.parse(element.dataset.figure).layout.height}px`;
      if (element.getBoundingClientRect().top < innerHeight) draw(element);
      else watcher.observe(element);
    }
  }

  const drawAll = () => figures().forEach(draw);
  addEventListener("beforeprint", drawAll);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
  document.addEventListener("htmx:afterSwap", prepare);
  document.addEventListener("htmx:beforeCleanupElement", ({ target }) => {
    if (!target.dataset?.figure) return;
    watcher.unobserve(target);
    Plotly.purge(target);
  });
  prepare();
})();
