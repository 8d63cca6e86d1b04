from finerts.cli.main import main

main()
