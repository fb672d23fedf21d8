action: ansible.builtin.pip
functions: |
  site=$(echo /usr/local/lib/python3*/dist-packages)
  have() { cp -r /srv/unpacked/$1/. $site; }
setup: |
  apt-get -qq install --no-install-recommends python3-pip python3-venv python3-packaging virtualenv >/dev/null 2>&1
  mkdir -p /srv/wheels /srv/project
  wheel() {
    mkdir -p /srv/unpacked/$1-$2/$1-$2.dist-info
    cd /srv/unpacked/$1-$2
    info=$1-$2.dist-info
    echo "version = '$2'" >$1.py
    printf 'Metadata-Version: 2.1\nName: %s\nVersion: %s\n' ${1/_/-} $2 >$info/METADATA
    printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >$info/WHEEL
    printf '%s,,\n' $1.py $info/{METADATA,WHEEL,RECORD} >$info/RECORD
    python3 -m zipfile -c /srv/wheels/$1-$2-py3-none-any.whl *
  }
  wheel dv_app 1.0; wheel dv_app 2.0; wheel dv_lib 1.0; wheel dv_project 1.0
  cd /srv/project
  printf '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n' >pyproject.toml
  cat >backend.py <<'END'
  import os, shutil
  def build_editable(folder, config_settings=None, metadata_directory=None):
      return os.path.basename(shutil.copy("/srv/wheels/dv_project-1.0-py3-none-any.whl", folder))
  END
  echo dv-app==2.0 >/root/requirements.txt
  printf '[global]\nno-index = yes\nfind-links = /srv/wheels\ndisable-pip-version-check = yes\nno-cache-dir = yes\nroot-user-action = ignore\n' >/etc/pip.conf
  virtualenv -q --symlink-app-data --no-setuptools --no-wheel /srv/env
states:
  absent: ""
  older: have dv_app-1.0
keywords:
  environment: {VIRTUALENV_SYMLINK_APP_DATA: "1", VIRTUALENV_NO_SETUPTOOLS: "1", VIRTUALENV_NO_WHEEL: "1", WANTED: dv-lib}
observe: |
  find $site /srv/{env,case/*}/lib/*/site-packages -maxdepth 1 -name 'dv*' -printf '%p %m\n' 2>/dev/null | sort
  grep -h system-site /srv/case/*/pyvenv.cfg 2>/dev/null || true
cases:
  - {state: absent, args: {name: dv-app}}
  - {state: absent, args: {name: "dv-app >=1, <2,$WANTED", break_system_packages: true, umask: "027"}}
  - {state: absent, args: {name: dv-none, virtualenv: /srv/env}}
  - {state: absent, args: {name: dv-app, version: "1.0", virtualenv: env, chdir: /srv}}
  - {state: absent, args: {name: [/srv/project, dv-lib], editable: true, extra_args: --no-build-isolation -q, virtualenv: /srv/env}}
  - {state: absent, args: {name: dv-lib, virtualenv: /srv/case/new, virtualenv_python: python3, virtualenv_site_packages: true}}
  - {state: absent, args: {name: [], virtualenv: /srv/case/new, virtualenv_command: python3 -m venv}}
  - {state: absent, args: {name: []}}
  - {state: absent, args: {name: [dv-app, dv-lib], version: "1.0"}}
  - {state: older, args: {name: DV_app, executable: pip3, break_system_packages: true}}
  - {state: older, args: {name: dv-app, state: latest, break_system_packages: true}}
  - {state: older, args: {name: dv-app==1.0, state: forcereinstall, break_system_packages: true}}
  - {state: older, args: {requirements: ~/requirements.txt, break_system_packages: true}}
  - {state: older, args: {name: [dv-app, dv-lib], state: absent, extra_args: --break-system-packages}}
ignore: ['^files\./(srv/(env|case/new)|usr/local/lib|root/\.(local|cache))(/|$)', ^result\.std(out|err)_lines$]
scrub:
  - {text: '(?m)^([^dD\s]|[dD][^vV])\S*==\S+\n', with: ""}
  - {text: '(?s)created virtual environment .*?activators \S+', with: created virtual environment}
  - {text: 'python3\.\d+', with: python3}
