import sys

from hairline_training.cli import main

sys.exit(main())
