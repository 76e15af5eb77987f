from unitmech.cli.main import main

main()
