"""The yardstick: one bare unary gRPC call between two Python processes, over a Unix socket."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc

_CALLS = 4000


def call_seconds(folder: Path) -> float:
    address = f"unix:{folder}/baseline.sock"
    with subprocess.Popen(
        [sys.executable, __file__, address], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as it:
        assert it.stdout
        it.stdout.readline()
        with grpc.insecure_channel(address) as channel:
            call: grpc.UnaryUnaryMultiCallable[bytes, bytes] = channel.unary_unary("/Baseline/Echo")
            for _ in range(_CALLS // 10):
                call(b"x")
            began = time.perf_counter()
            for _ in range(_CALLS):
                call(b"x")
            return (time.perf_counter() - began) / _CALLS


def _serve(address: str) -> None:
    echo: grpc.RpcMethodHandler[bytes, bytes] = grpc.unary_unary_rpc_method_handler(
        lambda request, _: request
    )
    server = grpc.server(
        ThreadPoolExecutor(1), [grpc.method_handlers_generic_handler("Baseline", {"Echo": echo})]
    )
    server.add_insecure_port(address)
    server.start()
    print("ready", flush=True)
    sys.stdin.read()
    server.stop(None)


if __name__ == "__main__":
    _serve(sys.argv[1])
