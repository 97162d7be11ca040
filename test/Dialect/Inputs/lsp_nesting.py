"""Prints what an editor sends for a document that is too deep, and then is not."""

import json


def send(method, params, **fields):
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields})
    print(f"Content-Length: {len(body)}\r\n\r\n{body}", end="")


def change(version, text):
    params = {"textDocument": document | {"version": version}}
    send("textDocument/didChange", params | {"contentChanges": [{"text": text}]})


document = {"uri": "file:///deep.mlir"}
opened = {"languageId": "mlir", "version": 1, "text": "#a =\n" + "[" * 100_000}
send("initialize", {"processId": 1, "capabilities": {}}, id=0)
send("textDocument/didOpen", {"textDocument": document | opened})
change(2, "#m = affine_map<(d) -> (" + "- " * 100_000 + "d)>")
change(3, "kin.overload @f on dpu () { kin.return }")
send("shutdown", None, id=1)
send("exit", None)
