"""Plotly figures as plain data. static/js/plots.js draws them in the page's colours."""
