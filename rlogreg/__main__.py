from rlogreg.cli.app import main

main()
