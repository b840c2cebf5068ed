"""The HTTP and gRPC servers, and their ports."""

from __future__ import annotations

import os
import socket
import ssl
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import grpc
import uvicorn

from tensorlet.core.errors import InvalidArgumentError, UnavailableError, require
from tensorlet.serving import rpc
from tensorlet.serving.config import read_text
from tensorlet.serving.options import Options
from tensorlet.serving.protocol_pb2 import SSLConfig
from tensorlet.serving.rest import Application
from tensorlet.serving.service import Service

_BACKLOG = 2048
_KEEP_ALIVE_SECONDS = 75  # longer than a load balancer's usual minute
_LARGEST_MESSAGE = 2**31 - 1


def authority(host: str, port: int | None) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _cannot_listen(address: str, cause: object) -> UnavailableError:
    return UnavailableError(f"Cannot listen on {address}: {cause}.")


def read_tls(options: Options) -> tuple[SSLConfig, ssl.SSLContext] | None:
    if not (path := options.ssl_config_file):
        return None
    tls, context = read_text(SSLConfig, path), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    require(tls.custom_ca or not tls.client_verify, "{} has client_verify but no custom_ca.", path)
    try:
        with tempfile.NamedTemporaryFile("w") as pem:  # ssl takes a key from a file only
            print(tls.server_key, tls.server_cert, sep="\n", file=pem, flush=True)
            context.load_cert_chain(pem.name, password="")
        if tls.client_verify:
            context.verify_mode = ssl.CERT_REQUIRED
            context.load_verify_locations(cadata=tls.custom_ca)
    except ssl.SSLError as error:
        raise InvalidArgumentError(
            f"{path} must hold the text of a PEM key and its certificate: {error}"
        ) from None
    return tls, context


class RestServer(uvicorn.Server):
    def __init__(self, service: Service, context: ssl.SSLContext | None) -> None:
        options, self._application = service.options, Application(service)
        config = uvicorn.Config(
            self._application,
            http="httptools",
            ws="none",
            lifespan="off",
            interface="asgi3",
            log_config=None,
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            date_header=False,
            backlog=_BACKLOG,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=options.rest_api_timeout_in_ms // 1000 + 1,
        )
        config.load()
        config.ssl = context
        super().__init__(config)
        self.address = authority(options.host, options.rest_api_port)
        self.socket = socket.socket(socket.AF_INET6 if ":" in options.host else socket.AF_INET)
        try:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            self.socket.bind((options.host, options.rest_api_port))
        except (OSError, OverflowError) as error:
            raise _cannot_listen(self.address, error) from None

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are for the whole server to handle."""
        yield

    async def on_tick(self, counter: int) -> bool:
        self._application.refuse_slow_bodies()
        return await super().on_tick(counter)


def grpc_server(service: Service, tls: SSLConfig | None) -> grpc.aio.Server:
    options = service.options
    arguments: dict[str, Any] = {
        "grpc.max_receive_message_length": min(options.max_request_bytes, _LARGEST_MESSAGE),
        "grpc.max_send_message_length": _LARGEST_MESSAGE,
        "grpc.so_reuseport": 0,  # or a second server would silently share the port
    }
    for argument in filter(None, options.grpc_channel_arguments.split(",")):
        key, _, value = argument.partition("=")
        arguments[key] = int(value) if value.lstrip("-").isdecimal() else value
    server = grpc.aio.server(handlers=rpc.handlers(service), options=list(arguments.items()))
    addresses = [authority(options.host, options.port)] if options.port else []
    if options.grpc_socket_path:
        addresses.append(f"unix:{os.path.abspath(options.grpc_socket_path)}")
    for address in addresses:
        try:
            if tls:
                server.add_secure_port(address, _credentials(tls))
            else:
                server.add_insecure_port(address)
        except RuntimeError:
            raise _cannot_listen(address, "it is in use, or is not this machine's") from None
    return server


def _credentials(tls: SSLConfig) -> grpc.ServerCredentials:
    pair = tls.server_key.encode(), tls.server_cert.encode()
    return grpc.ssl_server_credentials([pair], tls.custom_ca.encode() or None, tls.client_verify)
