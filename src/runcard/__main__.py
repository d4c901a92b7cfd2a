from runcard.cli import main

main()
