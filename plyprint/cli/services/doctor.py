import typer


def doctor() -> None:
    """Check Redis, Stockfish, the weights, the token and Lichess, and say how to mend what fails."""
    import asyncio
    import logging

    from plyprint.doctor import run_checks

    logging.getLogger("games").setLevel(logging.ERROR)  # its warnings would repeat the checks' own lines
    failures = asyncio.run(run_checks(lambda line: print(line, flush=True)))
    print(f"{failures} of the checks failed." if failures else "No check failed.")
    raise typer.Exit(1 if failures else 0)
