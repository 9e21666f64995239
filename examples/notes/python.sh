# Runs the first Python that has psycopg 3: a virtual environment's, or the system's (Debian: python3-psycopg).
for python in python3 /usr/bin/python3; do
  "$python" -c 'import importlib.util as u, sys; sys.exit(not u.find_spec("psycopg"))' && exec "$python" "$@"
done
echo "This example needs psycopg 3: pip install 'psycopg[binary]'" >&2
exit 1
