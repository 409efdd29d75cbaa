from solitaire_core.cli import main

main()
