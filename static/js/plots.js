// Draws each .plot from the JSON inside it, in the colours of the current theme.
(() => {
  const config = { displayModeBar: false, showSendToCloud: false, responsive: true };

  function themed(key, value) {
    const name = /color$|^family$/.test(key) && /^var\((--[\w-]+)\)$/.exec(value);
    return name ? getComputedStyle(document.documentElement).getPropertyValue(name[1]).trim() : value;
  }

  async function drawAll() {
    for (const plot of document.querySelectorAll(".plot")) {
      const { data, layout } = JSON.parse(plot.querySelector("script").textContent, themed);
      const canvas = plot.querySelector("[role=img]");
      canvas.hidden = false;
      canvas.style.height = `${layout.height}px`;
      await Plotly.react(canvas, data, layout, config);
      plot.dataset.drawn = "";
      // Let the page respond to input between figures.
      await new Promise((resume) => setTimeout(resume));
    }
  }

  drawAll();
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
})();
