"""Starts scripts and commands from a process that has imported torch, which saves seconds in each job.

Snakemake and its shell commands stay as they are: `BASH_ENV` makes their `python` and `latentext` this file.
"""

import json
import os
import socket
import sys


def ask(address, arguments):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [b"!"], [0, 1, 2])
        server.sendall(json.dumps([os.getcwd(), dict(os.environ), arguments]).encode() + b"\n")  # noqa: PTH109
        return server.recv(1)[0]


def serve(address):
    import gc
    import pkgutil
    import runpy
    import select
    import signal
    from importlib import import_module

    listener = socket.create_server(address, family=socket.AF_UNIX)
    print(flush=True)
    scripts = pkgutil.iter_modules(import_module("workflow_scripts").__path__)
    for name in (f"workflow_scripts.{each.name}" for each in scripts if each.name != "__main__"):
        import_module(name)
    for name in ("sentence_transformers", "transformers.generation.utils", "torch._dynamo", "latentext.cli"):
        import_module(name)
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:  # until the tests end
        with listener.accept()[0] as client:
            if os.fork():
                continue
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            given, output, errors = socket.recv_fds(client, 1, 3)[1]
            folder, variables, (module, *sys.argv[1:]) = json.loads(client.makefile().readline())
            if job := os.fork():
                client.send(bytes([os.waitstatus_to_exitcode(os.waitpid(job, 0)[1]) % 256]))
                os._exit(0)
            os.dup2(given, 0), os.dup2(output, 1), os.dup2(errors, 2), os.chdir(folder)
            os.environ.clear(), os.environ.update(variables)
            runpy.run_module(module, run_name="__main__")


if __name__ == "__main__":
    sys.exit(ask(sys.argv[1], sys.argv[2:]) if sys.argv[2:] else serve(sys.argv[1]))
