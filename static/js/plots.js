// Draws each .plot from the JSON inside it, in the colours of the current theme.
// Plotly is far larger than any page, so it is fetched only when a plot nears the viewport.
(() => {
  const config = { displayModeBar: false, showSendToCloud: false, responsive: true };
  const plotlyUrl = document.currentScript.dataset.plotly;
  const plots = [...document.querySelectorAll(".plot")];
  const canvasOf = (plot) => plot.querySelector("[role=img]");
  const figureOf = (plot) => JSON.parse(plot.querySelector("script").textContent, themed);

  function themed(key, value) {
    const name = /color$|^family$/.test(key) && /^var\((--[\w-]+)\)$/.exec(value);
    return name ? getComputedStyle(document.documentElement).getPropertyValue(name[1]).trim() : value;
  }

  // The page's legend and its judge are outside the plot, so the file gets its own.
  function download({ target }) {
    const { data, layout } = figureOf(target.closest(".plot"));
    const named = data.filter((trace) => trace.name).length;
    const legend = { orientation: "v", x: 0, y: 0, yref: "container", yanchor: "bottom" };
    // Plotly reads tags in its text.
    const source = target.dataset.source.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    const title = { text: source, font: { size: 12 }, x: 0.01, y: 1, yanchor: "top", pad: { t: 8 } };
    const margin = { ...layout.margin, t: layout.margin.t + 26 };
    const figure = {
      data: data.map((trace) => ({ ...trace, showlegend: Boolean(trace.name) })),
      layout: { ...layout, showlegend: named > 0, legend, title, margin },
    };
    const size = { width: 720, height: layout.height + 26 + 20 * named };
    Plotly.downloadImage(figure, { format: "svg", filename: target.dataset.name, ...size });
  }

  async function drawAll() {
    for (const plot of plots) {
      const { data, layout } = figureOf(plot);
      await Plotly.react(canvasOf(plot), data, layout, config);
      plot.dataset.drawn = "";
      Object.assign(plot.querySelector("button"), { hidden: false, onclick: download });
      // Let the page respond to input between figures.
      await new Promise((resume) => setTimeout(resume));
    }
  }

  const watcher = new IntersectionObserver((changes) => {
    if (!changes.some((change) => change.isIntersecting)) return;
    watcher.disconnect();
    const script = Object.assign(document.createElement("script"), { src: plotlyUrl });
    script.addEventListener("load", () => {
      drawAll();
      matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
    });
    // The tables have the same numbers.
    script.addEventListener("error", () => plots.forEach((plot) => (canvasOf(plot).hidden = true)));
    document.head.append(script);
  }, { rootMargin: "200px" });

  for (const plot of plots) {
    // Take the space now, so that nothing moves when the plot is drawn.
    canvasOf(plot).hidden = false;
    canvasOf(plot).style.height = `${figureOf(plot).layout.height}px`;
    watcher.observe(plot);
  }
})();
