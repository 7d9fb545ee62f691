from django.urls import URLPattern, URLResolver, include, path

from leaderboard.api import reference
from leaderboard.display.responses import readable_anywhere
from leaderboard.views import (
    about,
    board,
    claims,
    comparing,
    downloads,
    embed,
    entries,
    ledger,
    plots,
    report,
    sources,
    texts,
)

_of_an_entry = [
    path("", entries.entry, name="entry"),
    path("badge.svg", downloads.badge, name="badge"),
    path("prompts/<int:number>/", texts.prompt, name="prompt"),
    path("prompts/<int:number>/file/", texts.prompt_file, name="prompt_file"),
    path("claims/<path:code>/", entries.cells, name="cells"),
]
_of_a_benchmark: list[URLPattern | URLResolver] = [
    path("", board.board, name="board"),
    path("board.csv", readable_anywhere(downloads.board_csv), name="board_csv"),
    path("board.json", readable_anywhere(downloads.board_json), name="board_json"),
    path("board.md", downloads.board_table, {"extension": "md"}, name="board_markdown"),
    path("board.tex", downloads.board_table, {"extension": "tex"}, name="board_latex"),
    path("embed/", embed.embed, name="embed"),
    path("plots/", plots.plots, name="plots"),
    path("claims/", claims.claims, name="claims"),
    path("claims/<path:code>/", claims.claim, name="claim"),
    path("compare/", comparing.compare, name="compare"),
    path("compare/judges/", comparing.compare_judges, name="compare_judges"),
    path("report/", report.report, name="report"),
    path("about/", about.about, name="about"),
    path("sources/", sources.sources, name="sources"),
    path("ledger/", ledger.ledger, name="ledger"),
    path("books/<str:label>/", texts.book, name="book"),
    path("entries/<str:entry_slug>/", include(_of_an_entry)),
]
urlpatterns = [
    path("", board.home, name="home"),
    path("b/<slug:slug>/", include(_of_a_benchmark)),
    path("api/docs/", reference.docs, name="api_docs"),
]
