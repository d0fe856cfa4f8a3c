import sys

from hairline.cli.main import main

sys.exit(main())
