// The pairs of texts that are drawn over each other, and the plot labels that are cut off.
() => {
  const shared = (a, b) => ({
    left: Math.max(a.left, b.left), right: Math.min(a.right, b.right),
    top: Math.max(a.top, b.top), bottom: Math.min(a.bottom, b.bottom),
  });
  const everything = { left: -1e9, right: 1e9, top: -1e9, bottom: 1e9 };
  const frames = new Map([[document.body, everything]]);
  function frameOf(element) {
    if (!frames.has(element)) {
      const outer = frameOf(element.parentElement);
      const clips = getComputedStyle(element).overflow !== "visible";
      frames.set(element, clips ? shared(outer, element.getBoundingClientRect()) : outer);
    }
    return frames.get(element);
  }

  const boxes = [];
  const faults = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const element = node.parentElement;
    const text = node.data.trim().slice(0, 50);
    if (!text || !element.checkVisibility() || element.closest("#js-plotly-tester")) continue;
    const range = new Range();
    range.selectNodeContents(node);
    for (const whole of range.getClientRects()) {
      // A line's box is taller than its letters.
      const { left, right, top, bottom, height } = whole;
      const ink = { left, right, top: top + height / 5, bottom: bottom - height / 5 };
      const box = shared(ink, frameOf(element));
      if (element.closest(".annotation") && box.right < right - 1) faults.push(`cut off: ${text}`);
      if (box.right - box.left > 1 && box.bottom - box.top > 1) boxes.push({ ...box, node, text });
    }
  }
  boxes.sort((a, b) => a.top - b.top);
  boxes.forEach((box, at) => {
    for (let next = at + 1; boxes[next]?.top < box.bottom - 1; next++) {
      const both = shared(box, boxes[next]);
      const isOther = box.node !== boxes[next].node;
      if (isOther && both.right - both.left > 1) faults.push(`${box.text} | ${boxes[next].text}`);
    }
  });
  const extra = document.documentElement.scrollWidth - document.documentElement.clientWidth;
  return extra > 0 ? [`the page is ${extra} px too wide`, ...faults] : faults;
}
