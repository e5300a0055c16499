from plyprint.cli import main

main()
