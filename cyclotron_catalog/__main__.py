from cyclotron_catalog.cli import main

main()
