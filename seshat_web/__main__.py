import sys

from seshat_web.cli import main

sys.exit(main())
