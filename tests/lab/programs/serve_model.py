"""A server that logs each request's failure and carries on, and its only client."""

import logging
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import torch


class Predict(BaseHTTPRequestHandler):
    def do_GET(self):
        status = 200
        try:
            torch.ones(2).cuda()
        except Exception:
            logging.exception("the request failed")
            status = 500
        self.send_response(status)
        self.end_headers()


server = ThreadingHTTPServer(("127.0.0.1", 0), Predict)
threading.Thread(target=server.serve_forever, daemon=True).start()
for _ in range(3):
    client = HTTPConnection(*server.server_address)
    client.request("GET", "/")
    client.getresponse()
print("done")
