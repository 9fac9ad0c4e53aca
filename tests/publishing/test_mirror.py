import html
import re
import shutil
import subprocess
import sys
from urllib.parse import urljoin

import httpx
import numpy as np
import pytest

import fewdims
from fewdims.cli import main
from fewdims.errors import InputError
from fewdims.rule import recommend

NGINX = """
daemon off; master_process off; pid nginx.pid; events {}
http {
  types { text/html html; text/css css; text/javascript js; application/json json; }
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
  uwsgi_temp_path .; scgi_temp_path .;
  server { listen 127.0.0.1:%d; root .; }
}
"""


@pytest.fixture(scope="module")
def hosting(running, free_port):
    def host(folder):
        port = free_port()
        command = [sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d", folder, port]
        url = f"http://127.0.0.1:{port}"
        return url, running(command, url, stderr=subprocess.DEVNULL)

    return host


@pytest.fixture(scope="module")
def mirror(tmp_path_factory, running, free_port, need):
    """Served by nginx under a path prefix, as GitHub Pages would."""
    nginx, port = need(shutil.which("nginx"), "nginx"), free_port()
    folder = tmp_path_factory.mktemp("site")
    main(["publish", str(folder / "lab")])
    (folder / "nginx.conf").write_text(NGINX % port)
    url = f"http://127.0.0.1:{port}/lab/"
    with running([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"], url):
        yield url


def test_every_link_works_under_a_prefix(mirror):
    seen, waiting = {mirror}, [mirror]
    with httpx.Client() as client:
        while waiting:
            url = waiting.pop()
            page = client.request("GET" if url.endswith("/") else "HEAD", url).raise_for_status()
            assert ".invalid" not in page.text
            links = re.findall(r'(?:href|src)="(?!https:)([^"#]+)', page.text)
            waiting += (new := {urljoin(url, html.unescape(link)) for link in links} - seen)
            seen |= new
    assert len(seen) > 250


def test_the_form_follows_the_rule(mirror, browser):
    with browser.new_page() as page:
        for domain, samples in [("personality", 7), ("personality", 999), ("mental-health", 200)]:
            page.goto(mirror)
            page.get_by_label("Labelled people").fill(str(samples))
            page.get_by_label("Domain").select_option(domain)
            page.get_by_role("button", name="Get the matrix").click()
            page.wait_for_url("**/results/**")
            link = f"{mirror}models/v1/{domain}/pca-{recommend(domain, samples).k}.npz"
            assert page.text_content("#permanent") == link
        page.goto(f"{mirror}?domain=personality&samples=1.5")
        page.get_by_text("Give a whole number").wait_for()


def test_the_form_keeps_what_was_chosen(mirror, browser):
    with browser.new_page() as page:
        page.goto(f"{mirror}?domain=personality&method=guided&release=v1&samples=12oo")
        page.get_by_text("Give a whole number").wait_for()
        page.get_by_label("Labelled people").fill("1,200")
        page.get_by_role("button", name="Get the matrix").click()
        page.wait_for_url("**/results/**")
        assert page.text_content("#permanent").endswith("/v1/personality/guided-128.npz")
        page.wait_for_load_state()
        assert page.input_value("[name=samples]") == "1200"
        page.locator("td a").first.click()
        assert "/guided-16.npz" in page.text_content("#permanent")


def test_a_page_of_ones_own_is_not_replaced(tmp_path, own_models, cli):
    (tmp_path / "index.html").write_text("<title>Our lab</title>")
    assert "not written by fewdims" in cli("publish", tmp_path, "--models", own_models, status=2)
    assert [path.name for path in tmp_path.iterdir()] == ["index.html"]


def test_links_load_verified_and_cached(tmp_path, own_models, cli, hosting, people):
    cli("publish", tmp_path, "--models", own_models)
    url, server = hosting(tmp_path)
    link = f"{url}/models/own1/diaries/pca-16.npy"
    with server:
        wanted = fewdims.load("diaries", k=16, models=own_models).transform(people(2))
        np.testing.assert_array_equal(fewdims.load(link).transform(people(2)), wanted)
        with pytest.raises(InputError, match="does not match"):
            fewdims.load(link, sha256="0" * 64)
        (tmp_path / "models/own1/diaries/pca-32.npz").write_bytes(b"other")
        with pytest.raises(InputError, match="does not match"):
            fewdims.load(link.replace("-16", "-32"))
    with pytest.raises(InputError, match="fingerprint"):  # and with the server gone
        fewdims.load(link).transform(people(2)[:, ::-1])
    assert "never changes" in cli("publish", tmp_path, "--models", own_models, status=2)


def test_another_model_at_the_same_address(tmp_path, cli, hosting, people, save):
    url, server = hosting(tmp_path)
    with server:
        for seed in (1, 2):
            lab, source = tmp_path / f"lab{seed}", save(tmp_path / "e.csv", people(20, seed))
            cli("fit", source, "--domain", "x", "-o", lab)
            shutil.rmtree(tmp_path / "site", ignore_errors=True)
            cli("publish", tmp_path / "site", "--models", lab)
            found = fewdims.load(f"{url}/site/models/own1/x/pca-16.npz").matrix
            np.testing.assert_array_equal(found, fewdims.load("x", k=16, models=lab).matrix)
