import sys

from cannery._cli import main

sys.exit(main())
