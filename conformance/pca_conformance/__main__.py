import sys

from pca_conformance.cli import main

sys.exit(main())
