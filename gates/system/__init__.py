"""Files, locks, processes, the terminal and errors. All platform code is here."""
