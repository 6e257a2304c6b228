"""`framebench completion`."""

import argparse

SHELLS = ("bash", "zsh", "fish", "powershell")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=SHELLS, nargs="?", default="bash")
    parser.epilog = 'In bash or zsh, put this in your profile: eval "$(framebench completion)"'


def run(args: argparse.Namespace) -> int:
    from argcomplete.shell_integration import shellcode

    print(shellcode(["framebench"], shell=args.shell))
    return 0
