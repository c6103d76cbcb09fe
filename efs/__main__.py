from efs.cli import main

raise SystemExit(main())
