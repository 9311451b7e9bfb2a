from annoplatform.cli import main

main()
