"""The baseline: SCAN, DUMP and RESTORE in pipelines, with no receipt, checkpoint, lock or verification.

Usage: plain_copy.py PORT, for any node of a cluster on loopback.
"""
import socket
import sys
from binascii import crc_hqx
from collections import defaultdict

OLD = b"{tenant:42}:order:"


def connect(port):
    return socket.create_connection(("127.0.0.1", port)).makefile("rwb")


def send(server, commands):
    words = []
    for command in commands:
        words.append(b"*%d\r\n" % len(command))
        words += [b"$%d\r\n%b\r\n" % (len(word), word) for word in command]
    server.write(b"".join(words))
    server.flush()


def receive(server):
    head = server.readline()
    if head[0] == ord("$"):
        length = int(head[1:])
        return server.read(length + 2)[:length] if length >= 0 else None
    if head[0] == ord("*"):
        return [receive(server) for _ in range(int(head[1:]))]
    if head[0] == ord("-"):
        sys.exit(head.decode())
    return head[1:-2]


def ask(server, commands):
    send(server, commands)
    return [receive(server) for _ in commands]


def main(port):
    by_port, by_slot = {}, {}
    for low, high, primary, *_ in ask(connect(port), [(b"CLUSTER", b"SLOTS")])[0]:
        if primary[1] not in by_port:
            by_port[primary[1]] = connect(int(primary[1]))
        by_slot.update(dict.fromkeys(range(int(low), int(high) + 1), by_port[primary[1]]))
    source = by_slot[crc_hqx(b"tenant:42", 0) % 16384]
    cursor = b"0"
    while True:
        [[cursor, names]] = ask(source, [(b"SCAN", cursor, b"MATCH", OLD + b"*", b"COUNT", b"1000")])
        read = iter(ask(source, [command for name in names for command in ((b"DUMP", name), (b"PTTL", name))]))
        restores = defaultdict(list)
        for name, payload, left in zip(names, read, read):
            order, _, rest = name[len(OLD):].partition(b":")
            tag = b"tenant:42:order:" + order
            restores[by_slot[crc_hqx(tag, 0) % 16384]].append(
                (b"RESTORE", b"{%b}:%b" % (tag, rest), b"0" if left == b"-1" else left, payload, b"REPLACE"))
        for server, commands in restores.items():
            ask(server, commands)
        if cursor == b"0":
            return


main(int(sys.argv[1]))
