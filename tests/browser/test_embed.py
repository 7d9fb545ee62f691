import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from playwright.sync_api import expect

from tests.support.browsing import inspect
from tests.support.factories import make_benchmark, make_recorded


def test_another_site_frames_the_board_and_reads_its_json(page, live_server):
    make_recorded(make_benchmark(), ["cccmmm"] * 3, system_name="Glazier")
    board = f"{live_server.url}/b/pottery/"

    class OtherSite(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f'<iframe src="{board}embed/" width="600"></iframe>'.encode())

    with HTTPServer(("127.0.0.1", 0), OtherSite) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        expect(page.frame_locator("iframe").get_by_role("link", name="Glazier")).to_be_visible()
        read = page.evaluate("async (url) => (await fetch(url)).json()", f"{board}board.json")
        assert read["results"][0]["mean_recall"] == 50.0
        page.goto(f"{board}embed/")
        inspect(page, "embed")
        other.shutdown()
