"""An action in (run a command, write a file); pass, ask or refuse out."""
