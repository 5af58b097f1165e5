PYTHON ?= python3
BIN := .venv/bin

# With it, every process that the tests start would compile the project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run install models test test-all lint

run: models  ## Everything, on 127.0.0.1. ARGS="--port 9000" goes to `serve`.
	@exec $(BIN)/confidante serve $(ARGS)

install: .venv/installed

models: install  ## The local encoder. Without it the service runs, and says what it lacks.
	-@$(BIN)/confidante models pull

test: .venv/installed-dev models  ## On SQLite, with no services and no browser.
	$(BIN)/pytest -n auto --dist worksteal -m "not browser and not services" $(ARGS)

test-all: .venv/installed-dev models  ## Needs Chromium, TEST_DATABASE_URL and TEST_BROKER_URL.
	$(BIN)/pytest -n auto --dist worksteal $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	DJANGO_SETTINGS_MODULE=tests.settings $(BIN)/python manage.py makemigrations --check --dry-run

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements.txt -e .
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check -c requirements.txt -e ".[dev]"
	@touch $@
