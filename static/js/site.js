(() => {
  // People copy the address bar, so it must name the judge and version that the page shows.
  const permalink = document.querySelector("meta[name=permalink]");
  if (permalink) history.replaceState(history.state, "", permalink.content + location.hash);

  // On a phone each row of tabs scrolls sideways. Show the current tab.
  for (const tab of document.querySelectorAll(".benchmark-head [aria-current]")) {
    const row = tab.parentElement;
    const offset = tab.getBoundingClientRect().left - row.getBoundingClientRect().left;
    if (offset + tab.offsetWidth > row.clientWidth) row.scrollLeft = offset - row.clientWidth / 2;
  }
})();
