// A link to a cell's book that names no passage opens at the first one.
if (!location.hash) document.querySelector(".reading .anchor")?.scrollIntoView();
